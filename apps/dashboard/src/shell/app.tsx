import { Suspense, type ReactElement } from 'react';
import { useLocation } from 'wouter';
import { useFeed } from '../api/feed';
import { useSession } from '../api/session';
import { Loaded } from '../ui/loaded';
import { Toasts } from '../ui/toasts';
import { Crash } from './crash';
import { Login } from './login';
import { Navigation } from './navigation';
import { Routes } from './routes';

export function App(): ReactElement {
  const session = useSession();
  const [location] = useLocation();
  if (location === '/login' || session.data === null) return <Login />;
  return session.data ? (
    <Frame />
  ) : (
    <main className="login">
      <Loaded from={session}>{() => null}</Loaded>
    </main>
  );
}

function Frame(): ReactElement {
  const isCut = useFeed();
  const [location] = useLocation();
  return (
    <div className="frame">
      <button className="skip button" onClick={() => document.querySelector('h1')?.focus()}>
        Skip to the content
      </button>
      <Navigation />
      <main>
        <div role="status" className="cut-place">
          {isCut && <p className="cut">The live feed is cut, so this may be out of date. Reconnecting…</p>}
        </div>
        <Crash key={location}>
          <Suspense>
            <Routes />
          </Suspense>
        </Crash>
      </main>
      <Toasts />
    </div>
  );
}
