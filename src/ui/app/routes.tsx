import { lazy, type ReactNode, useMemo } from "react";
import { Navigate, type RouteObject, useParams, useRoutes } from "react-router";
import type { AppView, EntityView, PageView } from "../../protocol/app.ts";
import { entityNamedIn } from "../../protocol/field-path.ts";
import { useApp } from "../data/app-context.ts";
import { entityPath, homePath, isRecordPage, PATHS, recordPath } from "../data/paths.ts";
import { SetupPage } from "../screens/account/setup-page.tsx";
import { SignInPage } from "../screens/account/sign-in-page.tsx";
import { HomePage } from "../screens/home/home-page.tsx";
import { EntityListPage } from "../screens/list/list-panel.tsx";
import { NotFound } from "../screens/page/not-found.tsx";
import { PanelsPage } from "../screens/panels/panels-page.tsx";
import { RecordPage } from "../screens/record/record-page.tsx";

const NewRecordPage = lazy(() => import("../screens/record/new-record-page.tsx"));
const EditRecordPage = lazy(() => import("../screens/record/edit-record-page.tsx"));
const MailRequestPage = lazy(() => import("../screens/account/mail-request-page.tsx"));
const WelcomePage = lazy(() => import("../screens/account/welcome-page.tsx"));
const SecondStepPage = lazy(() => import("../screens/account/second-step-page.tsx"));
const SecurityPage = lazy(() => import("../screens/security/security-page.tsx"));
const AccountsPage = lazy(() => import("../screens/admin/accounts-page.tsx"));
const SpecificationPage = lazy(() => import("../screens/admin/specification-page.tsx"));
const CallsPage = lazy(() => import("../screens/admin/calls-page.tsx"));

/** Of two routes with one path, the first wins. */
export function AppRoutes(): ReactNode {
  const app = useApp();
  const routes = useMemo(
    () => [
      ...ownRoutes(app),
      ...app.pages.map((page) => pageRoute(app, page)),
      ...app.entities.flatMap((entity) => entityRoutes(app, entity)),
      { path: "*", element: <NotFound /> },
    ],
    [app],
  );
  return useRoutes(routes);
}

const routeIf = (offered: boolean, path: string, element: ReactNode): RouteObject[] =>
  offered ? [{ path, element }] : [];

function ownRoutes(app: AppView): RouteObject[] {
  const signedIn = app.account !== null;
  return [
    { path: homePath(app), element: signedIn ? <HomePage /> : <SignInPage /> },
    { path: PATHS.signIn, element: <SignInPage /> },
    { path: PATHS.setup, element: <SetupPage /> },
    { path: PATHS.welcome, element: <WelcomePage /> },
    { path: PATHS.secondStep, element: <SecondStepPage /> },
    ...routeIf(app.entrance.mail, PATHS.reset, <MailRequestPage key="reset" purpose="reset" />),
    ...routeIf(app.entrance.signUp, PATHS.signUp, <MailRequestPage key="sign-up" purpose="sign-up" />),
    ...routeIf(signedIn, PATHS.security, app.account && <SecurityPage user={app.account.id} />),
    ...routeIf(app.isAdmin, PATHS.accounts, <AccountsPage />),
    ...routeIf(app.isAdmin, PATHS.specification, <SpecificationPage />),
    ...routeIf(app.isAdmin || (signedIn && app.demoPeople !== null), PATHS.calls, <CallsPage />),
  ];
}

export function pageRoute(app: AppView, page: PageView): RouteObject {
  const panel = page.panels.find(({ shows }) => shows.kind === "record");
  const entity = entityNamedIn(app.entities, panel?.entity);
  return {
    path: page.route,
    element: entity ? (
      <WithId draw={(id) => <RecordPage key={`${page.route} ${id}`} entity={entity} id={id} page={page} />} />
    ) : isRecordPage(page) ? (
      <WithId draw={(id) => <PanelsPage key={`${page.route} ${id}`} page={page} />} />
    ) : (
      <PanelsPage key={page.route} page={page} />
    ),
  };
}

export function entityRoutes(app: AppView, entity: EntityView): RouteObject[] {
  const { may, name } = entity;
  const base = decodeURIComponent(entityPath(entity));
  const defaultRoute = `${base}/:id`;
  const hasOwnPage = app.pages.some((page) => entity.recordRoutes.includes(page.route));
  const redirect = <WithId draw={(id) => <Navigate replace to={recordPath(app, entity, id)} />} />;
  const record = <WithId draw={(id) => <RecordPage key={`${name} ${id}`} entity={entity} id={id} />} />;
  const edit = <WithId draw={(id) => <EditRecordPage key={`${name} ${id}`} entity={entity} id={id} />} />;
  return [
    ...routeIf(may.read, base, <EntityListPage key={name} entity={entity} />),
    ...routeIf(may.create, `${base}/new`, <NewRecordPage key={name} entity={entity} />),
    ...routeIf(may.read, defaultRoute, hasOwnPage ? redirect : record),
    ...routeIf(may.read, `${defaultRoute}/edit`, edit),
    ...entity.recordRoutes.map((path) => ({ path, element: redirect })),
  ];
}

function WithId({ draw }: { readonly draw: (id: number) => ReactNode }): ReactNode {
  const { id = "" } = useParams();
  return /^[1-9]\d{0,14}$/.test(id) ? draw(Number(id)) : <NotFound />;
}
