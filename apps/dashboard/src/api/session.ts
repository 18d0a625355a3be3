import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Role, Session } from '#libs/contracts';
import { queries, SESSION_KEY } from './queries';
import { hasStatus, request } from './request';

const ROLES: Role[] = ['read', 'trigger', 'operate', 'admin'];

/** Null: nobody is logged in. */
export function useSession(): UseQueryResult<Session | null> {
  return useQuery({
    queryKey: SESSION_KEY,
    staleTime: Infinity,
    queryFn: () =>
      request<Session>('GET', '/session').catch((error: unknown) => {
        if (hasStatus(error, 401)) return null;
        throw error;
      }),
  });
}

/** Whether the person may do what needs this role. What they may not do is not shown. */
export function useCan(needed: Role): boolean {
  return ROLES.indexOf(useSession().data?.role ?? 'read') >= ROLES.indexOf(needed);
}

export async function logIn(secret: string): Promise<void> {
  await begin(await request<Session>('POST', '/session', { body: { secret } }));
}

export async function logOut(): Promise<void> {
  await request('DELETE', '/session');
  await begin(null);
}

async function begin(session: Session | null): Promise<void> {
  // An answer to a question from before the change would undo it.
  await queries.cancelQueries({ queryKey: SESSION_KEY });
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
  queries.setQueryData(SESSION_KEY, session);
}
