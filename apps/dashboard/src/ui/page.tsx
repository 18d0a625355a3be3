import { ChevronLeft } from 'lucide-react';
import { useEffect, useId, useRef, type ReactElement, type ReactNode } from 'react';
import { Link } from 'wouter';

interface PageProps {
  title: string;
  /** Beside the title: its state. */
  badge?: ReactNode;
  /** Under the title. */
  about?: ReactNode;
  /** The view that this one is part of. */
  back?: { to: string; name: string };
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, about, back, actions, children }: PageProps): ReactElement {
  const heading = useRef<HTMLHeadingElement>(null);
  // As after a real page load: the top is shown, and a screen reader starts there.
  useEffect(() => {
    scrollTo(0, 0);
    heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    <div className="page">
      <title>{`${title} · Midwatch`}</title>
      <header className="page-head">
        <div className="page-name">
          {back && (
            <Link to={back.to} className="back">
              <ChevronLeft aria-hidden /> {back.name}
            </Link>
          )}
          <div className="row">
            <h1 ref={heading} tabIndex={-1}>
              {title}
            </h1>
            {badge}
          </div>
          {about && <p className="faint">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface CardProps {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

/** A titled part of a page. A table or an empty state in it runs to its edges. */
export function Card({ title, actions, children }: CardProps): ReactElement {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header className="card-head">
        <h2 id={id}>{title}</h2>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
