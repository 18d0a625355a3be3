import { chooseModels } from '.';

it.each([
  [{}, ['anthropic/claude-sonnet-5-5'], { anthropic: {} }],
  [{ role: 'constructor' }, ['anthropic/claude-sonnet-5-5'], { anthropic: {} }],
  [{ role: 'Analyst' }, ['openai/local'], { openai: { baseUrl: 'http://role' } }],
  [{ role: 'analyst', model: 'openai/own' }, ['openai/own'], { openai: {} }],
  [
    { role: 'analyst', base_url: 'http://own', fallback_model: 'anthropic/b' },
    ['openai/local', 'anthropic/b'],
    { openai: { baseUrl: 'http://own' }, anthropic: {} },
  ],
])('chooses the models of %j', (definition, models, providers) => {
  const roles = { analyst: { model: 'openai/local', base_url: 'http://role' } };
  expect(chooseModels(definition, roles)).toEqual({ models, providers });
});
