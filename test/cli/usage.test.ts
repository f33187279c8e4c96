import { expect, test } from "vitest";
import { WORKSHOP } from "../http/workshop.ts";
import { Child, ninefold, specificationFile } from "../support/command-line.ts";
import { Client } from "../support/http-client.ts";

const ADD = "user add SPEC ada@example.com --password-stdin";

test.each<[line: string, status: number, says: string, stdin?: string]>([
  ["", 2, "Usage: ninefold"],
  ["rnu SPEC", 2, "Did you mean run?"],
  ["run", 2, "missing required argument"],
  ["run SPEC --port 70000", 2, "0 to 65535"],
  ["run SPEC --port 0 --host=", 2, "Give an address"],
  ["run SPEC --port 0 --url https://example.com/jobs", 2, "without a path"],
  ["run SPEC --port 0 --trust-proxy everyone", 2, "--trust-proxy"],
  ["run SPEC --port 0 --trust-proxy 1", 2, "addresses or ranges"],
  ["run SPEC --port 0 --demo --host 0.0.0.0", 2, "loopback only"],
  ["run SPEC --port 0 --demo --data here", 2, "cannot be used with"],
  ["run SPEC.missing --port 0", 1, "app.md.missing"],
  ["run SPEC --port 0 --data SPEC", 1, "Cannot use"],
  ["run SPEC --port 0 --database nonsense", 1, "postgres://"],
  ["user add SPEC ada@example.com", 2, "--password-stdin"],
  [`${ADD} --role Bos`, 1, "There is no role Bos"],
  [`${ADD} --set shoe=9`, 1, "UNKNOWN_FIELD"],
  [ADD, 1, "8 to 256 characters", "short"],
  ["user add SPEC ada --password-stdin", 1, "INVALID_VALUE"],
])("ninefold %s ends with %d and says %s", async (line, status, says, stdin = "correct horse") => {
  const path = await specificationFile(WORKSHOP);
  const args = line.split(" ").filter(Boolean);
  const ended = await ninefold(
    args.map((word) => word.replace("SPEC", path)),
    { stdin },
  );
  expect(ended).toEqual({ status, stdout: "", stderr: expect.stringContaining(says) });
  expect(ended.stderr).not.toMatch(/^\s+at /m);
});

test("help and the version are results", async () => {
  expect(await ninefold(["--help"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/init.*check.*test.*run.*user/s),
  });
  expect(await ninefold(["--version"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/),
  });
});

test("--set fills in the fields that a specification adds to User", async () => {
  const fields = "| Field | Type | Options |\n|---|---|---|\n| desk | integer | required |\n| remote | boolean | |";
  const path = await specificationFile(`# Office\n\n## Entities\n\n### User\n\n${fields}\n`);
  const credentials = { email: "ada@example.com", password: "correct horse" };
  const args = ["user", "add", path, credentials.email, "--password-stdin", "--role", "Admin"];
  const stdin = credentials.password;
  expect(await ninefold(args, { stdin })).toMatchObject({ status: 1, stderr: expect.stringContaining("Desk") });
  expect(await ninefold([...args, "--set", "desk=7", "--set", "remote=true"], { stdin })).toMatchObject({ status: 0 });

  const anyone = new Client(await new Child(["run", path, "--port", "0"]).url());
  const { token } = await anyone.ok("POST /api/auth/sign-in", credentials);
  expect((await anyone.withToken(token).ok("GET /api/records/user")).items).toMatchObject([{ desk: 7, remote: true }]);
});
