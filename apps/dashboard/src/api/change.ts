import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { queries } from './queries';

/** A write. It counts as under way until what is on show reflects it. */
export function useChange<Reply, Input = void>(
  write: (input: Input) => Promise<Reply>,
): UseMutationResult<Reply, Error, Input> {
  return useMutation({ mutationFn: write, onSuccess: () => queries.invalidateQueries() });
}
