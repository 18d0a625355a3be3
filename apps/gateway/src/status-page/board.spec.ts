import { Board } from './board';

afterEach(() => jest.useRealTimers());

it('asks the database once in a while, whoever asks and however that ends', async () => {
  jest.useFakeTimers();
  const read = jest.fn().mockResolvedValueOnce([]).mockRejectedValue(new Error('down'));
  const board = new Board({ read });
  const crowd = () => Promise.all(Array.from({ length: 50 }, () => board.view()));

  await crowd();
  expect(String((await board.view()).page)).toContain('Nothing is published here');
  jest.advanceTimersByTime(board.cacheMs);
  await crowd();
  expect(await board.view()).toBeUndefined();
  expect(read).toHaveBeenCalledTimes(2);
});
