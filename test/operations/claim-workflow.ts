import type { components, paths } from "expenses-api";
import createClient from "openapi-fetch";

// "expenses-api" is what openapi-typescript makes of examples/expenses.md. client.test.ts checks this file against it.

function must<Data>({ data, error }: { data?: Data; error?: unknown }): Data {
  if (data === undefined) throw new Error(JSON.stringify(error));
  return data;
}

async function signIn(baseUrl: string, email: string, password: string) {
  const { token } = must(
    await createClient<paths>({ baseUrl }).POST("/api/auth/sign-in", { body: { email, password } }),
  );
  return createClient<paths>({ baseUrl, headers: { authorization: `Bearer ${token}` } });
}

/** Eve files a claim, Mia sends it back, Eve mends it, and Mia approves. Gives what they saw on the way. */
export async function claimWorkflow(baseUrl: string, password: string): Promise<object> {
  const eve = await signIn(baseUrl, "eve@example.com", password);
  const mia = await signIn(baseUrl, "mia@example.com", password);

  const { id } = must(await eve.POST("/api/records/claim", { body: { title: "Trade fair" } }));
  const params = { path: { id } };
  const early = await eve.POST("/api/records/claim/{id}/actions/submit", { params });

  const form = new FormData();
  form.append("file", new Blob(["Berlin, return"]), "ticket.txt");
  const receipt = must(await eve.POST("/api/files", { body: { file: "" }, bodySerializer: () => form }));
  const train = { description: "Train", category: "Travel", amount: "89.90", receipt: receipt.id } as const;
  must(await eve.PATCH("/api/records/claim/{id}", { params, body: { lines: [train] } }));
  must(await eve.POST("/api/records/claim/{id}/actions/submit", { params }));

  const query = { waiting: true, expand: "owner,lines", sort: "-total,id" };
  const [waiting] = must(await mia.GET("/api/records/claim", { params: { query } })).items;
  const [line] = (waiting?.lines ?? []).filter((item) => typeof item === "object");
  must(await mia.POST("/api/records/claim/{id}/actions/send_back", { params, body: { reason: "Which class?" } }));

  must(
    await eve.POST("/api/batch", {
      body: {
        requests: [
          { method: "PATCH", path: `/api/records/line/${line?.id}`, body: { amount: 59.9 } },
          { method: "POST", path: `/api/records/claim/${id}/actions/submit` },
        ],
      },
    }),
  );
  const { version } = must(await mia.GET("/api/records/claim/{id}", { params }));
  const header = { "If-Match": `"${version}"` };
  const approved = must(await mia.POST("/api/records/claim/{id}/actions/approve", { params: { ...params, header } }));

  const history = must(await eve.GET("/api/records/claim/{id}/history", { params }));
  const totals = must(
    await eve.GET("/api/totals/line", { params: { query: { value: "sum(amount)", by: "category" } } }),
  );
  const total: string | null | undefined = approved.total;
  return {
    early: early.error?.code,
    owner: typeof waiting?.owner === "object" && waiting.owner.name,
    receipt: line?.receipt?.name,
    approved: [approved.state, total],
    actions: history.items.map(({ action }) => action).filter((action) => action !== "update"),
    totals: totals.items,
  };
}

/** Never run: the compiler must refuse each of these. */
export async function mistakes(api: ReturnType<typeof createClient<paths>>): Promise<void> {
  const params = { path: { id: 1 } };
  // @ts-expect-error A claim needs a title.
  await api.POST("/api/records/claim", { body: {} });
  // @ts-expect-error There is no such category.
  await api.PATCH("/api/records/line/{id}", { params, body: { category: "Fun" } });
  // @ts-expect-error The state changes only by an action.
  void ({ state: "Paid" } satisfies components["schemas"]["Claim.Update"]);
  // @ts-expect-error It asks for a reason.
  await api.POST("/api/records/claim/{id}/actions/send_back", { params });
  // @ts-expect-error Only the application takes this action.
  await api.POST("/api/records/claim/{id}/actions/mark_paid", { params });
}
