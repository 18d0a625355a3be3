import { useMutation } from '@tanstack/react-query';
import { useEffect, useState, type ReactElement } from 'react';
import { useLocation } from 'wouter';
import { logIn } from '../api/session';
import icon from '../icon.svg';
import { TextField } from '../ui/fields';

/** It stands in for whichever view was asked for, which shows once someone has logged in. */
export function Login(): ReactElement {
  const [route, navigate] = useLocation();
  const [token, setToken] = useState('');
  const { mutate, error, isPending } = useMutation({
    mutationFn: logIn,
    onSuccess: () => route === '/login' && navigate('/', { replace: true }),
  });
  useEffect(() => {
    const redeem = (): void => {
      const code = location.hash.slice(1);
      if (route !== '/login' || !code) return;
      history.replaceState(null, '', location.pathname);
      mutate(code);
    };
    redeem();
    addEventListener('hashchange', redeem);
    return () => removeEventListener('hashchange', redeem);
  }, [route, mutate]);

  return (
    <main className="login">
      <title>Log in · Midwatch</title>
      <img src={icon} alt="" width="48" height="48" />
      <h1>Log in to Midwatch</h1>
      <p className="faint">
        Run <code>midwatch login</code> and open the link that it prints, or paste a token.
      </p>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          mutate(token);
        }}
      >
        <TextField
          label="Token"
          type="password"
          autoComplete="current-password"
          required
          value={token}
          onChange={setToken}
          error={error?.message}
        />
        <button className="button primary" disabled={isPending}>
          Log in
        </button>
      </form>
    </main>
  );
}
