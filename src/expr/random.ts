/** Without 0, 1, I and O, which people confuse. There are 32, which divides 256, so a byte picks one without bias. */
const ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";

export const MAX_RANDOM = 256;

/** Asking the system costs the same for a few bytes as for these. Each is used once. */
const drawn = new Uint8Array(4096);
let used = drawn.length;

export function randomText(length: number): string {
  let text = "";
  while (text.length < length) {
    if (used === drawn.length) {
      crypto.getRandomValues(drawn);
      used = 0;
    }
    text += ALPHABET.charAt((drawn[used++] ?? 0) % ALPHABET.length);
  }
  return text;
}
