export { labelOf as callLabel } from "../expr/label.ts";
