const swc = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
  },
  module: { type: 'commonjs' },
};

module.exports = {
  testEnvironment: 'node',
  roots: ['<rootDir>/apps', '<rootDir>/libs'],
  testMatch: ['**/*.spec.ts', '**/*.e2e-spec.ts'],
  transform: { '\\.ts$': ['@swc/jest', swc] },
  globalSetup: '<rootDir>/libs/testing/jest/set-up.ts',
  testSequencer: '<rootDir>/libs/testing/jest/sequencer.js',
  moduleNameMapper: {
    '^#(libs|apps)/(.*)$': '<rootDir>/$1/$2/src/index.ts',
    '^#migrations$': '<rootDir>/migrations/index.ts',
  },
  // Looking up a global in Jest's sandbox is slow. These are passed to each module instead.
  sandboxInjectedGlobals: ['Array', 'JSON', 'Math', 'Number', 'Object', 'String', 'Uint8Array'],
  // Tests wait for conditions, so this only bounds one that hangs.
  testTimeout: 240_000,
  // One more than the two cores that the suite is made for, since end-to-end tests often wait.
  maxWorkers: 3,
};
