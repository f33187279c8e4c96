const ruler = document.createElement("canvas").getContext("2d");

const page = getComputedStyle(document.body);

/** In pixels, in the page's font. */
export function textWidth(text: string, size = Number.parseFloat(page.fontSize), weight = 400): number {
  if (!ruler) return text.length * size;
  ruler.font = `${weight} ${size}px ${page.fontFamily}`;
  ruler.textRendering = "geometricPrecision";
  return Math.ceil(ruler.measureText(text).width);
}
