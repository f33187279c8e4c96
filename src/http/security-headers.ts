import type { IncomingMessage, ServerResponse } from "node:http";
import helmet from "helmet";

/** Pages load only what this server has built, and run no inline script. */
export function securityHeaders(
  publicUrl: URL | undefined,
): (request: IncomingMessage, response: ServerResponse) => void {
  const secure = publicUrl?.protocol === "https:";
  const apply = helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        imgSrc: ["'self'", "data:", "blob:"],
        objectSrc: ["'none'"],
        baseUri: ["'none'"],
        formAction: ["'self'"],
        frameAncestors: ["'self'"],
        upgradeInsecureRequests: secure ? [] : null,
      },
    },
    // Whether the other subdomains speak HTTPS is not this application's to say.
    strictTransportSecurity: secure && { includeSubDomains: false },
    // Under `no-referrer`, browsers send `Origin: null` even to the page's own origin.
    referrerPolicy: { policy: "same-origin" },
  });
  return (request, response) => apply(request, response, () => undefined);
}
