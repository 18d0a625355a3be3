const { statSync } = require('node:fs');

const isEndToEnd = ({ path }) => Number(path.endsWith('.e2e-spec.ts'));
const size = ({ path }) => statSync(path).size;

/** The long files go first, so that the short ones keep every worker busy to the end. */
module.exports = class Sequencer {
  sort(tests) {
    return tests.toSorted((a, b) => isEndToEnd(b) - isEndToEnd(a) || size(b) - size(a));
  }

  cacheResults() {}
};
