// SPDX-License-Identifier: MIT
// usage: node trace_processor.js FOLDER
// Runs the trace processor of the Perfetto UI in FOLDER, which takes this for a web worker. Its
// requests come from stdin and its replies go to stdout.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const folder = process.argv[2];
const worker = {
	console: new console.Console(process.stderr),
	location: {href: ''},
	importScripts() {},
	XMLHttpRequest: class {
		open() {}
		send() {
			this.response = fs.readFileSync(path.join(folder, 'trace_processor.wasm'));
		}
	},
	TextDecoder, TextEncoder, Uint8Array, crypto: require('crypto').webcrypto, performance, setTimeout,
};
worker.self = worker;
vm.runInNewContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'), worker);

// The engine finishes its start in a promise.
setImmediate(() => {
	const port = {postMessage: (reply) => process.stdout.write(reply)};
	worker.onmessage({data: port});
	process.stdin.on('data', (request) => port.onmessage({data: request}));
});
