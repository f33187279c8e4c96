export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json;
}

/** A number in a request, kept as it was written so that it never passes through a float. */
export class NumberText {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }
}

/** JSON on its way in. Its keys are a caller's, so read them with `Object.entries` or `Object.hasOwn`. */
export type Input = null | boolean | number | NumberText | string | readonly Input[] | InputObject;

export interface InputObject {
  readonly [key: string]: Input;
}

export const isInputList = (input: Input | undefined): input is readonly Input[] => Array.isArray(input);

export const isInputObject = (input: Input | undefined): input is InputObject =>
  typeof input === "object" && input !== null && !Array.isArray(input) && !(input instanceof NumberText);
