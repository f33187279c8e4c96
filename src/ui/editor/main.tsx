import "./editor.css";
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { applyStoredTheme } from "../app/theme.ts";
import { messageOf } from "./api.ts";
import { EditorPage } from "./editor-page.tsx";
import { Workbench } from "./workbench.ts";

applyStoredTheme();

// The server is on this machine, so it is within reach whatever the browser thinks of the network.
const client = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});
const root = createRoot(document.getElementById("root") ?? document.body);

Workbench.open().then(
  (workbench) =>
    root.render(
      <QueryClientProvider client={client}>
        <EditorPage workbench={workbench} />
      </QueryClientProvider>,
    ),
  (error) => root.render(<p className="empty-state">{messageOf(error)}</p>),
);
