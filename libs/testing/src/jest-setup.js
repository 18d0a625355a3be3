/** Runs once, before Jest starts its workers, which inherit its environment. */
module.exports = () => {
  require('./loopback-only');
  const preload = `--require ${JSON.stringify(require.resolve('./loopback-only'))}`;
  process.env.NODE_OPTIONS = [process.env.NODE_OPTIONS, preload].filter(Boolean).join(' ');
};
