import { concernedAmong } from './concerned';

it('passes over a fold only if the type alone rules it out', () => {
  const folds = {
    byType: ({ type }) => (type === 'a' ? ['always'] : []),
    byData: (event) => (event.type === 'b' && event.data.wanted ? [event.subject] : []),
    byAnything: (event) => ({ ...event }).imported ? ['imported'] : [],
  };
  const concerned = concernedAmong(Object.entries(folds).map(([name, idsOf]) => ({ name, idsOf })));
  expect(['a', 'b', 'c', 'a'].map((type) => concerned(type).map(({ name }) => name))).toEqual([
    ['byType', 'byAnything'],
    ['byData', 'byAnything'],
    ['byAnything'],
    ['byType', 'byAnything'],
  ]);
});
