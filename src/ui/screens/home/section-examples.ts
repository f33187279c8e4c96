/** A start for each of the nine sections, in their order. Together they make one small, valid specification. */
export const SECTION_EXAMPLES = [
  {
    name: "purpose",
    heading: "What the product does and for whom",
    example: "Staff note down tasks, and tick them off when they are done.",
  },
  {
    name: "screens",
    heading: "Screens and routes",
    example: `| Route  | Title | Shows         |
| ------ | ----- | ------------- |
| /tasks | Tasks | list of Task  |
| /board | Board | board of Task |`,
  },
  {
    name: "entities",
    heading: "Entities and their fields",
    example: `### Task

| Field | Type    | Default | Options  |
| ----- | ------- | ------- | -------- |
| title | text    |         | required |
| hours | integer | 1       | required |
| owner | User    | me      | system   |`,
  },
  {
    name: "workflows",
    heading: "States and transitions",
    example: `### Task

| Action | From | To           | Who   |
| ------ | ---- | ------------ | ----- |
| create |      | Open         |       |
| finish | Open | Done (final) | Staff |`,
  },
  {
    name: "rules",
    heading: "Validation rules",
    example: `| Entity | Rule               | Field | Error    |
| ------ | ------------------ | ----- | -------- |
| Task   | hours <= MAX_HOURS | hours | TOO_LONG |`,
  },
  {
    name: "permissions",
    heading: "Roles and permissions",
    example: `| Role  | Includes |
| ----- | -------- |
| Staff |          |

| Role  | May | Entity | Where      |
| ----- | --- | ------ | ---------- |
| Staff | all | Task   | owner = me |`,
  },
  {
    name: "calls",
    heading: "The calls it makes",
    example: `### tell_owner

| Setting | Value           |
| ------- | --------------- |
| For     | Task            |
| Notify  | owner           |
| Subject | {title} is done |`,
  },
  {
    name: "errors",
    heading: "The error catalogue",
    example: `| Code     | Message                        |
| -------- | ------------------------------ |
| TOO_LONG | Split tasks over {MAX_HOURS} h |`,
  },
  {
    name: "constants",
    heading: "Business constants and limits",
    example: `| Name      | Value           |
| --------- | --------------- |
| MAX_HOURS | 8               |
| TIME_ZONE | "Europe/Berlin" |`,
  },
] as const;
