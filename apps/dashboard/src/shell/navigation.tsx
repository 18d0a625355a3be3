import {
  Activity,
  Bot,
  ClipboardCheck,
  Ellipsis,
  House,
  ListTree,
  MailX,
  Settings,
  Siren,
  type LucideIcon,
} from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { Link, useLocation } from 'wouter';
import { logOut, useSession } from '../api/session';
import icon from '../icon.svg';
import { Action } from '../ui/action';
import { Dialog } from '../ui/dialog';

interface Place {
  to: string;
  name: string;
  Icon: LucideIcon;
  /** The addresses that belong to it. */
  holds: RegExp;
}

/** What a phone's bar has room for. */
const FIRST: Place[] = [
  { to: '/', name: 'Overview', Icon: House, holds: /^\/$/ },
  { to: '/incidents', name: 'Incidents', Icon: Siren, holds: /^\/incidents/ },
  { to: '/runners', name: 'Runners', Icon: Bot, holds: /^(\/new)?\/run/ },
  { to: '/monitors', name: 'Monitors', Icon: Activity, holds: /^(\/new)?\/monitor/ },
];
const REST: Place[] = [
  { to: '/review', name: 'Review', Icon: ClipboardCheck, holds: /^\/review/ },
  { to: '/events', name: 'Events', Icon: ListTree, holds: /^\/events/ },
  { to: '/dead-letters', name: 'Dead letters', Icon: MailX, holds: /^\/dead-letters/ },
  { to: '/settings', name: 'Settings', Icon: Settings, holds: /^\/settings/ },
];

/** A side bar on a desk, and a bar under the thumb on a phone. */
export function Navigation(): ReactElement {
  const [showsMore, setShowsMore] = useState(false);
  const [location] = useLocation();
  const isInRest = REST.some(({ holds }) => holds.test(location));
  return (
    <nav className="navigation" aria-label="Main">
      <p className="brand desk">
        <img src={icon} alt="" width="24" height="24" /> Midwatch
      </p>
      <Places places={FIRST} />
      <div className="rest desk">
        <Places places={REST} />
        <Account />
      </div>
      <button className="place phone" aria-current={isInRest || undefined} onClick={() => setShowsMore(true)}>
        <Ellipsis aria-hidden /> More
      </button>
      {showsMore && (
        <Dialog title="More" onClose={() => setShowsMore(false)}>
          <Places places={REST} onGo={() => setShowsMore(false)} />
          <Account />
        </Dialog>
      )}
    </nav>
  );
}

function Places({ places, onGo }: { places: Place[]; onGo?: () => void }): ReactElement[] {
  const [location] = useLocation();
  return places.map(({ to, name, Icon, holds }) => (
    <Link key={to} to={to} className="place" aria-current={holds.test(location) ? 'page' : undefined} onClick={onGo}>
      <Icon aria-hidden /> {name}
    </Link>
  ));
}

function Account(): ReactElement {
  const { data: session } = useSession();
  return (
    <div className="account">
      <span className="faint">
        {session?.name} · {session?.role}
      </span>
      <Action needs="read" small does={logOut}>
        Log out
      </Action>
    </div>
  );
}
