import { refused } from "../../engine/context/refusal.ts";
import { chooseLanguage } from "../../features/accounts/languages.ts";
import { msg, orList } from "../../messages/message.ts";
import { optionalText } from "../../protocol/schema.ts";
import { operation } from "../operation.ts";

/** It gives the choice, which the transport keeps for someone who has no account to keep it. */
export const choose = operation({
  input: { language: optionalText("One of `LANGUAGES`. Without it, `Accept-Language` decides again.") },
  async run({ app, signIn }, { language = null }) {
    const offered = app.model.languages.map(({ tag }) => tag);
    if (language !== null && !offered.includes(language)) {
      throw refused("INVALID_VALUE", msg("account.language", { offered: orList(offered) }), "language");
    }
    if (signIn) await chooseLanguage(app, signIn.account.id, language);
    return language;
  },
});
