import type { Locator, Page } from "playwright-core";

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** A point in an element, by fractions of its width and height. */
export async function pointIn(element: Locator, across = 0.5, down = 0.5): Promise<Point> {
  const box = await element.boundingBox();
  if (box === null) throw new Error(`${element} is not on the screen`);
  return { x: box.x + box.width * across, y: box.y + box.height * down };
}

/** Presses the mouse and moves it, but does not let go. */
export async function carry(page: Page, from: Point, to: Point): Promise<void> {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
}

export async function drag(page: Page, from: Point, to: Point): Promise<void> {
  await carry(page, from, to);
  await page.mouse.up();
}

/** Rests a finger until something is lifted, and then drags it. */
export async function dragByTouch(page: Page, from: Point, to: Point): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  await page.locator("[data-held]").waitFor();
  for (const share of [0.3, 0.6, 1]) {
    const point = { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [point] });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

/** A time of day in a calendar's column. */
export const hourIn = (column: Locator, hour: number): Promise<Point> => pointIn(column, 0.5, hour / 24);
