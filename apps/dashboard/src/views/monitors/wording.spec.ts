import { percent } from './wording';

it.each([
  [null, '–'],
  [0, '0.00%'],
  [0.57, '57.00%'],
  [0.99949, '99.94%'],
  [1 - 1e-15, '99.99%'],
  [1, '100%'],
])('shows an uptime of %p as %s, and never as more than it was', (ratio, text) => {
  expect(percent(ratio)).toBe(text);
});
