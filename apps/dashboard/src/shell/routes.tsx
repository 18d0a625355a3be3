import { lazy, type ComponentType, type ReactElement } from 'react';
import { Link, Route, Switch } from 'wouter';
import { Empty } from '../ui/empty';
import { Page } from '../ui/page';

/** The gateway must know each first segment too: see its dashboard-files.ts. */
const VIEWS: Record<string, ComponentType> = {
  '/': lazy(() => import('../views/overview/overview')),
  '/runners': lazy(() => import('../views/runners/runners')),
  '/new/runner': lazy(() => import('../views/runners/runner-form')),
  '/runners/:name/edit': lazy(() => import('../views/runners/runner-form')),
  '/runners/:name/:tab?': lazy(() => import('../views/runners/runner')),
  '/runs/:id/:tab?': lazy(() => import('../views/runs/run')),
  '/events': lazy(() => import('../views/events/events')),
  '/events/:position': lazy(() => import('../views/events/event')),
  '/review/:tab?': lazy(() => import('../views/review/review')),
  '/monitors': lazy(() => import('../views/monitors/monitors')),
  '/new/monitor': lazy(() => import('../views/monitors/monitor-form')),
  '/monitors/:name/edit': lazy(() => import('../views/monitors/monitor-form')),
  '/monitors/:name/:tab?': lazy(() => import('../views/monitors/monitor')),
  '/incidents': lazy(() => import('../views/incidents/incidents')),
  '/incidents/:id': lazy(() => import('../views/incidents/incident')),
  '/dead-letters': lazy(() => import('../views/dead-letters/dead-letters')),
  '/settings/:tab?': lazy(() => import('../views/settings/settings')),
};

export function Routes(): ReactElement {
  return (
    <Switch>
      {Object.entries(VIEWS).map(([path, View]) => (
        <Route key={path} path={path}>
          <View />
        </Route>
      ))}
      <Route>
        <Page title="Not found">
          <Empty title="There is nothing at this address.">
            <Link to="/">Go to the overview</Link>
          </Empty>
        </Page>
      </Route>
    </Switch>
  );
}
