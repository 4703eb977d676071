#pragma once

#include <string_view>

namespace troupe {

// Every Node process of a job with a proxy loads this script first.
constexpr std::string_view node_preload = R"js('use strict';
// Troupe loads this file through NODE_OPTIONS, so that fetch uses the job's proxy in any version.

// Node 22 would warn at every start that its support for proxies is experimental.
for (const print of process.listeners('warning')) {
  process.removeListener('warning', print);
  process.on('warning', (warning) => warning.code === 'UNDICI-EHPA' || print(warning));
}

function openSocket(host, port, secure, done) {
  const { env } = process;
  const proxy = secure ? env.https_proxy || env.HTTPS_PROXY : env.http_proxy || env.HTTP_PROXY;
  if (!proxy || (env.no_proxy || env.NO_PROXY || '').split(',').includes(host)) {
    const socket = require('net').connect({ host, port, autoSelectFamily: true });
    socket.once('error', done).once('connect', () => done(null, socket.off('error', done)));
    return;
  }
  const path = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const request = require('http').request(proxy, { method: 'CONNECT', path, agent: false });
  request.once('error', done).once('connect', ({ statusCode }, socket) => {
    if (statusCode === 200) return done(null, socket);
    socket.destroy();
    done(new Error(`the proxy answered ${statusCode} for ${path}`));
  });
  request.end();
}

function connect({ hostname: host, port, protocol, servername }, done) {
  const secure = protocol === 'https:';
  openSocket(host, port || (secure ? 443 : 80), secure, (error, socket) => {
    if (error || !secure) return done(error, socket);
    servername = servername || (require('net').isIP(host) ? undefined : host);
    const tls = require('tls').connect({ socket, host, servername });
    tls.once('error', done).once('secureConnect', () => done(null, tls.off('error', done)));
  });
}

// A dispatcher that the program has given a way of its own to connect is left alone.
function useProxy() {
  new Headers(); // Node makes its dispatcher when one of fetch's classes is first used.
  const key = Symbol.for('undici.globalDispatcher.1');
  const agent = globalThis[key];
  if (!agent || agent.constructor.name !== 'Agent') return;
  const own = Object.getOwnPropertySymbols(agent).find((each) => each.description === 'options');
  if (own && !agent[own].connect) globalThis[key] = new agent.constructor({ ...agent[own], connect });
}

// Node heeds NODE_USE_ENV_PROXY by itself from 22.21 and 24 on.
const [major, minor] = process.versions.node.split('.').map(Number);
const needsHelp = major < 24 && !(major === 22 && minor >= 21);
if (needsHelp && process.env.NODE_USE_ENV_PROXY === '1' && globalThis.fetch) {
  const direct = globalThis.fetch;
  globalThis.fetch = function fetch(...args) {
    useProxy();
    return direct(...args);
  };
}
)js";

}  // namespace troupe
