import { account } from "./interface/account.ts";
import { admin } from "./interface/admin.ts";
import { board } from "./interface/board.ts";
import { calendar } from "./interface/calendar.ts";
import { common } from "./interface/common.ts";
import { documents } from "./interface/documents.ts";
import { editing } from "./interface/editing.ts";
import { figure } from "./interface/figure.ts";
import { filter } from "./interface/filter.ts";
import { form } from "./interface/form.ts";
import { forms } from "./interface/forms.ts";
import { guest } from "./interface/guest.ts";
import { home } from "./interface/home.ts";
import { list } from "./interface/list.ts";
import { mail } from "./interface/mail.ts";
import { notifications } from "./interface/notifications.ts";
import { opening } from "./interface/opening.ts";
import { own } from "./interface/own.ts";
import { record } from "./interface/record.ts";
import { security } from "./interface/security.ts";
import { shell } from "./interface/shell.ts";
import { transfer } from "./interface/transfer.ts";

/** What the browser says, in ICU syntax. A sentence's id is `ui` and its path, such as `ui.list.count`. */
export const INTERFACE = {
  account,
  admin,
  board,
  calendar,
  common,
  documents,
  editing,
  figure,
  filter,
  form,
  forms,
  guest,
  home,
  list,
  mail,
  notifications,
  opening,
  own,
  record,
  security,
  shell,
  transfer,
} as const;
