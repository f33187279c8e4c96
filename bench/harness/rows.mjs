// The benchmark's data. It is the same in every run, and records are dealt to the users in turn.

export const USERS = 100;

const SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo zu".split(" ");
const VOCABULARY = Array.from({ length: 5000 }, (_, index) =>
  [...(index + 20).toString(20)].map((digit) => SYLLABLES[Number.parseInt(digit, 20)]).join(""),
);

export const ownerOf = (id) => ((id - 1) % USERS) + 1;

/** Numbers from 0 to 1 that depend on the seed alone. */
export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  };
}

/** About 200 characters, in which a few words are common and most are rare, as in prose. The last is this one's own. */
export function bodyOf(id) {
  const random = randomFrom(id);
  let body = "";
  while (body.length < 188) body += `${VOCABULARY[Math.floor(VOCABULARY.length ** random()) - 1]} `;
  return `${body}ref${id}x`;
}

export function* numbered(count, rowFor) {
  for (let id = 1; id <= count; id++) yield { id, ...rowFor(id) };
}

export const users = (roles = "") =>
  numbered(USERS, (id) => ({ name: `User ${id}`, email: `user${id}@example.com`, ...(roles && { roles }) }));

export const tickets = (count) =>
  numbered(count, (id) => ({
    title: `Ticket ${id}`,
    body: bodyOf(id),
    amount: `${(id * 37) % 900}.${10 + (id % 90)}`,
    status: ["Open", "Doing", "Done"][id % 3],
    owner: ownerOf(id),
  }));

export const ROOMS = 100;

/** Each room is booked once a day, for up to 23 hours. */
export const bookings = (count) =>
  numbered(count, (id) => {
    const starts = Date.UTC(2000, 0, 1 + Math.floor((id - 1) / ROOMS));
    const ends = starts + (1 + Math.floor(randomFrom(id)() * 1380)) * 60_000;
    const [from, to] = [starts, ends].map((instant) => new Date(instant).toISOString());
    return { room: 1 + ((id * 7) % ROOMS), starts: from, ends: to, owner: ownerOf(id) };
  });
