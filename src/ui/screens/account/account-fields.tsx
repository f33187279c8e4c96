import type { ComponentProps, ReactNode } from "react";
import type { WelcomeField } from "../../../protocol/accounts.ts";
import { fieldTypeNamed } from "../../fields/field-types.tsx";
import { isAbout } from "../../kit/failure.ts";
import { ErrorNotice, Notice } from "../../kit/feedback.tsx";
import { Checkbox, SelectField, TextField } from "../../kit/inputs.tsx";
import type { FormText } from "../../kit/simple-form.tsx";
import { useWords } from "../../words/use-words.ts";

type InputProps = Partial<ComponentProps<typeof TextField>>;

export function EmailField(props: InputProps): ReactNode {
  const label = useWords().account.email;
  return (
    <TextField
      label={label}
      name="email"
      inputMode="email"
      autoComplete="username"
      autoCapitalize="none"
      required
      {...props}
    />
  );
}

export const PasswordField = (props: InputProps & { readonly label: string }): ReactNode => (
  <TextField name="password" type="password" autoComplete="current-password" required {...props} />
);

export const NewPasswordField = ({ label }: { readonly label: string }): ReactNode => (
  <PasswordField label={label} hint={useWords().account.passwordHint} autoComplete="new-password" />
);

/** It takes a recovery code too, so it is not limited to digits. */
export function CodeField(props: InputProps): ReactNode {
  const { code, codeHint } = useWords().account;
  const exact = { autoComplete: "one-time-code", autoCapitalize: "none", spellCheck: false };
  return <TextField label={code} hint={codeHint} name="code" required {...exact} {...props} />;
}

function CodeError({ error }: { readonly error: unknown }): ReactNode {
  const { wrongCode } = useWords().account;
  return isAbout(error, "code") ? <Notice>{wrongCode}</Notice> : <ErrorNotice error={error} />;
}

/** Why a form that may hold a code was refused, if it was. */
export const renderCodeError = (error: unknown): ReactNode => <CodeError error={error} />;

/** A specification may well call a field `code`. */
const inputName = ({ name }: WelcomeField): string => `values.${name}`;

/** The inputs for the required fields that the specification adds to `User`. */
export const AddedFields = ({ fields }: { readonly fields: readonly WelcomeField[] }): ReactNode =>
  fields.map((field) => {
    const [name, { label }, type] = [inputName(field), field, fieldTypeNamed(field.kind).inputType];
    if (type === "checkbox")
      return (
        <Checkbox key={name} name={name}>
          {label}
        </Checkbox>
      );
    if (type !== "select") return <TextField key={name} label={label} name={name} type={type} required />;
    const options = field.options.map((value, at) => ({ value, label: field.labels?.[at] ?? value }));
    return <SelectField key={name} label={label} name={name} emptyLabel="" options={options} required />;
  });

/** What was entered in `AddedFields`. */
export const addedValues = (fields: readonly WelcomeField[], text: FormText): object =>
  Object.fromEntries(
    fields.map((field) => {
      const typed = text(inputName(field));
      return [field.name, field.kind === "boolean" ? typed !== "" : typed];
    }),
  );
