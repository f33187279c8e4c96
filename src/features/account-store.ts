import type { AccountStore } from "../engine/context/application.ts";
import { findAccount } from "./accounts/account.ts";
import { anyCanSignIn, forgetAddress, revokeAccess, voidLinks } from "./accounts/credentials.ts";
import { languageAt, languagesOf } from "./accounts/languages.ts";
import { dropNotifications, notificationTexts } from "./notifications/notifications.ts";
import { forgetUser } from "./tables.ts";

export const accountStore: AccountStore = {
  find: findAccount,
  anyCanSignIn,
  forget: forgetUser,
  forgetAddress,
  revokeAccess,
  voidLinks,
  languagesOf,
  languageAt,
  notificationTexts,
  dropNotifications,
};
