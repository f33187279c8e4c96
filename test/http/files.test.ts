import { request } from "node:http";
import { describe, expect, test, vi } from "vitest";
import { sweepExpired } from "../../src/host/sweeper.ts";
import { engines } from "../support/databases.ts";
import type { Client } from "../support/http-client.ts";
import { countRows, serveApplication } from "../support/server.ts";
import { DAY, openWorkshop } from "./workshop.ts";

const JOBS = "/api/records/job";
const MB = 1024 * 1024;
const PNG = Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1");

const uploaded = async (client: Client): Promise<string> => (await client.upload("sheet.txt", "Hello")).body.id;

const statuses = (id: string, ...clients: Client[]): Promise<number[]> =>
  Promise.all(clients.map(async (client) => (await client.send(`GET /api/files/${id}`)).status));

const GALLERY = `# Gallery

## Entities

### Scan

| Field | Type | Options |
|---|---|---|
| original | file | system |
| public | boolean | |
| shown | = if public then original else empty | |

## States

### Scan

| Action | Who | Asks |
|---|---|---|
| fill | Scanner | original |

## Permissions

| Role | Includes |
|---|---|
| Scanner | |

| Role | May | Entity | Fields |
|---|---|---|---|
| Scanner | read, create, update | Scan | public |
| Anyone | read | Scan | shown |
`;

describe.each(engines)("%s", (engine) => {
  test("a file comes back byte for byte, whatever its size", async () => {
    const { cleo } = await openWorkshop(engine);
    for (const size of [0, 5, MB, MB + 1, 3 * MB]) {
      const content = Buffer.alloc(size).map((_, index) => index % 251);
      const { status, body, headers } = await cleo.upload("data.bin", content, "application/x-data");
      expect([status, body]).toEqual([
        201,
        { id: expect.stringMatching(/^[\w-]{24}$/), name: "data.bin", size, type: "application/x-data" },
      ]);
      expect((await cleo.send(`GET ${headers.location}`)).bytes.equals(content)).toBe(true);
    }
  });

  test("a range gives its bytes, wherever it starts and ends", async () => {
    const { cleo } = await openWorkshop(engine);
    const size = 2 * MB + 10;
    const content = Buffer.alloc(size).map((_, index) => index % 251);
    const download = `GET ${(await cleo.upload("film.bin", content)).headers.location}`;
    const ranges: [string, number, number][] = [
      ["0-0", 0, 0],
      ["5-9", 5, 9],
      [`0-${MB - 1}`, 0, MB - 1],
      [`${MB}-${MB}`, MB, MB],
      [`${MB - 1}-${2 * MB}`, MB - 1, 2 * MB],
      [`${size - 1}-`, size - 1, size - 1],
      [`${2 * MB}-${"9".repeat(400)}`, 2 * MB, size - 1],
      ["-15", size - 15, size - 1],
      [`-${3 * MB}`, 0, size - 1],
    ];
    for (const [range, first, last] of ranges) {
      const { status, headers, bytes } = await cleo.send(download, undefined, { range: `bytes=${range}` });
      expect([status, headers["content-range"]]).toEqual([206, `bytes ${first}-${last}/${size}`]);
      expect(bytes.equals(content.subarray(first, last + 1)), range).toBe(true);
      expect(headers["content-security-policy"]).toContain("sandbox");
    }
  });

  test("a range that does not apply gives the whole file, and one outside it is refused", async () => {
    const { cleo } = await openWorkshop(engine);
    const path = `/api/files/${await uploaded(cleo)}`;
    const { etag = "", "accept-ranges": unit } = (await cleo.send(`GET ${path}`)).headers;
    const get = async (range: string, condition = etag, at = path): Promise<string> => {
      const { outcome, headers, bytes, body } = await cleo.send(`GET ${at}`, undefined, {
        range,
        "if-range": condition,
      });
      return [outcome, headers["content-range"], body ? "" : bytes.toString()].filter(Boolean).join(", ");
    };
    expect([unit, await get("bytes=1-2")]).toEqual(["bytes", "206, bytes 1-2/5, el"]);
    for (const condition of ['"other"', `W/${etag}`, "Mon, 01 Mar 2027 09:30:00 GMT"])
      expect([await get("bytes=1-2", condition), await get("bytes=9-", condition)]).toEqual(
        Array(2).fill("200, Hello"),
      );
    for (const range of ["bytes=0-1,3-4", "bytes=2-1", "bytes=-", "bytes=a-b", "lines=1-2"])
      expect(await get(range), range).toBe("200, Hello");
    for (const range of ["bytes=5-", "bytes=5-9", "bytes=-0"])
      expect(await get(range)).toBe("416 BAD_REQUEST, bytes */5");
    const head = await cleo.send(`HEAD ${path}`, undefined, { range: "bytes=1-2" });
    expect([head.status, head.headers["content-length"]]).toEqual([200, "5"]);

    const { id } = (await cleo.upload("empty.txt", "")).body;
    const ofEmpty = (range: string) => get(range, `"${id}"`, `/api/files/${id}`);
    expect([await ofEmpty("bytes=0-"), await ofEmpty("bytes=-1")]).toEqual(["416 BAD_REQUEST, bytes */0", "200"]);
  });

  test("a file over MAX_UPLOAD_MB is refused, and leaves no bytes", async () => {
    const { app, cleo } = await openWorkshop(engine);
    for (const size of [3 * MB + 1, 12 * MB]) {
      expect((await cleo.upload("big", Buffer.alloc(size))).body).toMatchObject({
        code: "TOO_LARGE",
        detail: expect.stringMatching(/3 MB/),
      });
    }
    expect([await countRows(app, "_files"), await countRows(app, "_file_chunks")]).toEqual([0, 0]);
  });

  test("an upload that breaks off leaves no bytes", async () => {
    const { app, cleo } = await openWorkshop(engine);
    const headers = { ...cleo.headers, "content-type": "multipart/form-data; boundary=x" };
    const sending = request(`${cleo.url}/api/files`, { method: "POST", headers }).on("error", () => undefined);
    sending.write('--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n');
    sending.write(Buffer.alloc(2 * MB));
    await vi.waitUntil(() => countRows(app, "_file_chunks"), { timeout: 30_000 });
    sending.destroy();
    await vi.waitUntil(async () => (await countRows(app, "_files")) === 0, { timeout: 30_000 });
    expect(await countRows(app, "_file_chunks")).toBe(0);
  });

  test("a form that is not one whole file is refused", async () => {
    const { cleo } = await openWorkshop(engine);
    const form = (...parts: (string | Blob)[]): FormData => {
      const data = new FormData();
      for (const part of parts) data.append("file", part);
      return data;
    };
    const raw = (body: string, type = "multipart/form-data; boundary=x") =>
      cleo.send("POST /api/files", body, { "content-type": type });
    const answers = [
      await cleo.sendForm(form("text")),
      await cleo.sendForm(form(new Blob(["a"]), new Blob(["b"]))),
      await raw('--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\ncut sho'),
      await raw("nonsense"),
      await raw("nonsense", "multipart/form-data"),
      await raw("{}", "application/json"),
      await cleo.send("POST /api/files"),
    ];
    expect(answers.map(({ outcome }) => outcome)).toEqual(answers.map(() => "400 BAD_REQUEST"));
    expect(await cleo.outcome("GET /api/files/%00")).toBe("404 NOT_FOUND");
  });

  test("an unattached upload is its uploader's alone, and goes after a day", async () => {
    const { app, wait, cleo, bea, anyone } = await openWorkshop(engine);
    const [loose, kept] = [await uploaded(cleo), await uploaded(cleo)];
    await cleo.ok(`POST ${JOBS}`, { title: "Fence", steps: [{ label: "Dig", sheet: kept }] });
    await cleo.ok("POST /api/records/job-step?dry_run=true", { job: 1, label: "Rehearsed", sheet: loose });
    expect(await statuses(loose, cleo, bea, anyone)).toEqual([200, 404, 401]);
    expect(await bea.outcome(`PATCH ${JOBS}/1`, { contract: loose })).toBe("422 INVALID_VALUE");

    wait(DAY - 1);
    await sweepExpired(app);
    expect(await statuses(loose, cleo)).toEqual([200]);
    wait(1);
    await sweepExpired(app);
    expect([await statuses(loose, cleo), await statuses(kept, cleo), await countRows(app, "_file_chunks")]).toEqual([
      [404],
      [200],
      1,
    ]);
  });

  test("an attached file follows its fields, and goes with the last of them", async () => {
    const { app, cleo, carl, bea } = await openWorkshop(engine);
    await cleo.ok(`POST ${JOBS}`, { title: "Fence" });
    const id = await uploaded(bea);
    expect((await bea.ok(`PATCH ${JOBS}/1`, { contract: id })).contract).toEqual({
      id,
      name: "sheet.txt",
      size: 5,
      type: "text/plain",
    });
    expect(await statuses(id, bea, cleo)).toEqual([200, 404]);
    const step = { job: 1, label: "Sign", sheet: id };
    expect(await cleo.outcome("POST /api/records/job-step", step)).toBe("422 INVALID_VALUE");

    await bea.ok("POST /api/records/job-step", step);
    await bea.ok(`PATCH ${JOBS}/1`, { contract: null });
    expect(await statuses(id, cleo, carl)).toEqual([200, 404]);

    await cleo.ok(`DELETE ${JOBS}/1`);
    expect([await statuses(id, bea), await countRows(app, "_file_chunks")]).toEqual([[404], 0]);
  });

  test("someone signed out can attach an upload to a public form, but never download it", async () => {
    const { anyone, bea } = await openWorkshop(engine);
    const id = await uploaded(anyone);
    expect(await statuses(id, anyone, bea)).toEqual([401, 404]);
    await anyone.ok("POST /api/records/enquiry", { attachment: id });
    expect(await statuses(id, anyone, bea)).toEqual([401, 200]);
    expect(await anyone.outcome("POST /api/records/enquiry", { attachment: id })).toBe("422 INVALID_VALUE");
  });

  test("Asks allows an upload, and a computed field a download", async () => {
    const { anyone, signedIn } = await serveApplication(GALLERY, engine);
    const [scanner, member] = [await signedIn("sam", ["Scanner"]), await signedIn("max", [])];
    expect([(await anyone.upload("a", "a")).status, (await member.upload("a", "a")).status]).toEqual([401, 403]);
    const id = await uploaded(scanner);
    await scanner.ok("POST /api/records/scan", {});
    await scanner.ok("POST /api/records/scan/1/actions/fill", { original: id });
    expect(await statuses(id, scanner, anyone)).toEqual([404, 401]);
    await scanner.ok("PATCH /api/records/scan/1", { public: true });
    expect(await statuses(id, scanner, anyone)).toEqual([200, 200]);
  });

  test("an image field goes by the bytes, not by the name or the declared type", async () => {
    const { cleo } = await openWorkshop(engine);
    const attach = async (content: string | typeof PNG, type: string) =>
      cleo.send(`POST ${JOBS}`, { title: "x", photo: (await cleo.upload("a.png", content, type)).body.id });
    expect((await attach(PNG, "text/plain")).body.photo.type).toBe("image/png");
    for (const content of ["<svg xmlns='http://www.w3.org/2000/svg'/>", "%PDF-1.7", "BMW prices for the coming year"]) {
      expect((await attach(content, "image/png")).body.errors).toMatchObject([
        { code: "INVALID_VALUE", field: "photo" },
      ]);
    }
  });

  test("a name keeps its quotation marks and its percent signs", async () => {
    const { cleo } = await openWorkshop(engine);
    for (const name of ['12" pipe.txt', '"a" 100% b%20c.txt'])
      expect((await cleo.upload(name, "x")).body.name).toBe(name);
  });

  test("only real images and PDFs are shown inline, and names stay text", async () => {
    const { cleo } = await openWorkshop(engine);
    const served = async (name: string, content: string | typeof PNG, type: string, parameters = "") => {
      const { headers } = await cleo.send(
        `GET /api/files/${(await cleo.upload(name, content, type)).body.id}${parameters}`,
      );
      expect(headers).toMatchObject({
        "x-content-type-options": "nosniff",
        "content-security-policy": expect.stringMatching(/; sandbox$/),
      });
      return `${headers["content-type"]} ${headers["content-disposition"]}`;
    };
    expect(await served("a", PNG, "text/html")).toMatch(/^image\/png inline;/);
    expect(await served("a", PNG, "image/png", "?download=true")).toMatch(/^image\/png attachment;/);
    expect(await served("a", "%PDF-1.7", "")).toMatch(/^application\/pdf inline;/);
    expect(await served("a", "<html>", "image/png")).toMatch(/^image\/png attachment;/);
    for (const type of ["text/html", "image/svg+xml", "text/javascript"]) {
      expect(await served("a", "<svg/>", type)).toMatch(/^application\/octet-stream attachment;/);
    }
    expect(await served("../Größe; (1)\u202e.txt", "x", "text/plain")).toBe(
      `text/plain attachment; filename="Gr__e_ (1).txt"; filename*=UTF-8''Gr%C3%B6%C3%9Fe%3B%20%281%29.txt`,
    );
  });
});
