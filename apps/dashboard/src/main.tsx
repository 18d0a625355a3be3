import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { queries } from './api/queries';
import { ROOT } from './api/request';
import { App } from './shell/app';
import './styles/tokens.css';
import './styles/base.css';
import './styles/shell.css';
import './styles/parts.css';
import './styles/table.css';
import './styles/forms.css';

// The server's base is relative to the first view, and must not move with the next.
document.querySelector('base')?.setAttribute('href', ROOT.href);

createRoot(document.getElementById('app') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Router base={ROOT.pathname.slice(0, -1)}>
      <App />
    </Router>
  </QueryClientProvider>,
);
