// Loaded into Jest and into every Node process that a test starts, so that a forgotten default, such as the canary or
// a provider's endpoint, fails like a network that is down. It is JavaScript because Node loads it before any compiler.
const dns = require('node:dns');
const net = require('node:net');

const LOOPBACK = /^(localhost\.?|(::ffff:)?127(\.\d+){3}|::1?|0\.0\.0\.0)$/i;

function refusal(host, code) {
  return Object.assign(new Error(`${code} ${host}: tests reach only loopback`), { code });
}

/** An address that is given as a literal goes no further than `connect`, and a name no further than `lookup`. */
function confine(socket, resolver) {
  const { connect } = socket;
  socket.connect = function (...args) {
    // `net.connect` passes its arguments on as one array.
    const [first, second] = args.flat();
    const host = typeof first === 'object' ? first.host : second;
    if (typeof host !== 'string' || !net.isIP(host) || LOOPBACK.test(host)) return connect.apply(this, args);
    this.connecting = true;
    process.nextTick(() => this.destroy(refusal(host, 'ENETUNREACH')));
    return this;
  };

  const isKnown = (host) => !host || net.isIP(host) || LOOPBACK.test(host);
  const { lookup, promises } = resolver;
  const { lookup: promised } = promises;
  resolver.lookup = (host, ...rest) =>
    isKnown(host) ? lookup(host, ...rest) : process.nextTick(rest.at(-1), refusal(host, 'ENOTFOUND'));
  promises.lookup = (host, options) =>
    isKnown(host) ? promised(host, options) : Promise.reject(refusal(host, 'ENOTFOUND'));
}

// A package client that a test runs needs its registry.
if (!/\bnp[mx](-cli\.js)?$/.test(process.argv[1] ?? '')) confine(net.Socket.prototype, dns);

module.exports = { confine };
