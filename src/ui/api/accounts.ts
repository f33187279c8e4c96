import type {
  CredentialsView,
  Invitation,
  NewTokenView,
  RecoveryCodes,
  SignInView,
  TotpSecret,
  WelcomeView,
} from "../../protocol/accounts.ts";
import { DATA } from "./queries.ts";
import { request } from "./request.ts";

export type MailPurpose = "reset" | "sign-up";

export const askForMail = (purpose: MailPurpose, email: string): Promise<void> =>
  request("POST", `/auth/${purpose}`, { body: { email } });

export const readWelcome = (token: string): Promise<WelcomeView> => request("POST", "/auth/link", { body: { token } });

export const invite = (user: number): Promise<Invitation> =>
  request("POST", `/accounts/${user}/invitation`, { body: {} });

export const credentialsQuery = (user: number): { queryKey: unknown[]; queryFn: () => Promise<CredentialsView> } => ({
  queryKey: [DATA, "_credentials", user],
  queryFn: () => request("GET", `/accounts/${user}/credentials`),
});

export const removeCredential = (user: number, which: "totp" | "sso"): Promise<void> =>
  request("DELETE", `/accounts/${user}/${which}`);

export type SignInKind = "devices" | "tokens";

export const listSignIns = (kind: SignInKind): Promise<{ items: SignInView[] }> => request("GET", `/auth/${kind}`);

export const endSignIn = (kind: SignInKind, id: string): Promise<void> => request("DELETE", `/auth/${kind}/${id}`);

export const endOtherDevices = (): Promise<void> => request("DELETE", "/auth/devices");

export const createToken = (body: { name: string; days?: number; password: string }): Promise<NewTokenView> =>
  request("POST", "/auth/tokens", { body });

export const beginTotp = (password: string): Promise<TotpSecret> =>
  request("POST", "/auth/totp", { body: { password } });

export const turnTotpOn = (code: string): Promise<RecoveryCodes> =>
  request("POST", "/auth/totp/on", { body: { code } });

export const turnTotpOff = (code: string): Promise<void> => request("POST", "/auth/totp/off", { body: { code } });

export const renewRecoveryCodes = (code: string): Promise<RecoveryCodes> =>
  request("POST", "/auth/totp/recovery-codes", { body: { code } });
