/** The build turns a catalogue into JSON text: its sentences by id. See scripts/catalogues.mjs. */
declare module "*.po" {
  const json: string;
  export default json;
}
