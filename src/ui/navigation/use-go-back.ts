import { useLocation, useNavigate } from "react-router";

/** Back to the page before, or to `fallback` if this page was opened from outside the application. */
export function useGoBack(fallback: string): () => void {
  const navigate = useNavigate();
  const cameFromOutside = useLocation().key === "default";
  return () => void (cameFromOutside ? navigate(fallback, { replace: true }) : navigate(-1));
}
