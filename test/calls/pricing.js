export async function quote({ title, key }) {
  if (title === "throw") throw new Error(`No price, not even with ${key}`);
  while (title === "spin");
  return { amount: title.length };
}
