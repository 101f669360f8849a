// Samples the stack of the JavaScript program that it is loaded before. records.rs describes what it writes.
// The program's thread is busy, so a worker does the sampling.
//
// A trace can be taken only where a loop goes round or a function begins, which serves for memory. For time, V8's own
// profiler knows the very line. But it can be asked only once, which is after PANSA_SAMPLING_SECONDS of CPU time.
const fs = require('fs');
const { Worker, isMainThread, workerData } = require('worker_threads');

const ROUND_MILLISECONDS = 10;
const TAKE_TRACE = 'Error.stackTraceLimit = 48, new Error().stack';
const root = require('path').dirname(__dirname);

if (isMainThread) {
    const started = new Int32Array(new SharedArrayBuffer(4));
    new Worker(__filename, { workerData: started, execArgv: [] }).unref();
    Atomics.wait(started, 0, 0, 2000);
} else {
    sample(Number(process.env.PANSA_SAMPLING_SECONDS));
}

async function sample(seconds) {
    const file = fs.openSync('.pansa-profile', 'a');
    const session = new (require('inspector').Session)();
    const ask = (method, parameters) => new Promise((done) => session.post(method, parameters, (_, reply) => done(reply)));
    // A question that waits for its reply does not keep a worker alive.
    setInterval(() => {}, 1000);

    fs.writeSync(file, `root ${root}\n`);
    session.connectToMainThread();
    if (seconds) {
        session.post('Profiler.enable');
        session.post('Profiler.start');
    }
    Atomics.store(workerData, 0, 1);
    Atomics.notify(workerData, 0);

    const traces = [];
    while (!seconds || (process.cpuUsage().user + process.cpuUsage().system) / 1e6 < seconds) {
        await new Promise((done) => setTimeout(done, ROUND_MILLISECONDS));
        const reply = await ask('Runtime.evaluate', { expression: TAKE_TRACE });
        traces.unshift(framesOf(String(reply.result.value)));
        if (!seconds) fs.writeSync(file, `${record(traces[0])}memory ${process.memoryUsage.rss().toString(16)}\n`);
    }
    const { profile } = await ask('Profiler.stop');
    fs.writeSync(file, recordsOf(profile, traces));
}

function pathOf(address) {
    return address.startsWith('file:') ? require('url').fileURLToPath(address) : address;
}

function framesOf(trace) {
    const found = [...trace.matchAll(/^ +at (?:(\S+).* \()?(.*):(\d+):\d+\)?$/gm)];
    const frames = found.map(([, name, address, line]) => ({ name: name || '?', line, path: pathOf(address) }));
    return frames.filter((frame) => frame.path !== '<anonymous>');
}

function record(frames) {
    return `stack${frames.map(({ name, line, path }) => `\t${name} ${line} ${path}`).join('')}\n`;
}

function recordsOf(profile, traces) {
    const isOwn = (frame) => frame.path.startsWith(root);
    // The profiler does not say which line has called a library. A trace does, if it was taken inside one.
    const inLibrary = traces.filter((trace) => trace.some(isOwn) && !isOwn(trace[0]));
    const lastOwnFrame = traces.flat().find(isOwn);
    const records = [];
    for (const { callFrame, hitCount, positionTicks } of profile.nodes) {
        const path = pathOf(callFrame.url);
        const name = callFrame.functionName.replace(/\s/g, '_') || '?';
        if (isOwn({ path })) {
            for (const { line, ticks } of positionTicks || []) records.push(...Array(ticks).fill([{ name, line, path }]));
        } else if (hitCount > 0 && name !== '(idle)') {
            const call = path === '' ? nearestCall(name, lastOwnFrame) : undefined;
            const callOfLibrary = (tick) => (name.startsWith('(') ? [] : inLibrary[tick % inLibrary.length] || []);
            records.push(...Array.from({ length: hitCount }, (_, tick) => call || callOfLibrary(tick)));
        }
    }
    // The profile has lost the order of its samples, so each part of the file is to be a fair sample.
    const turns = records.map((frames, index) => ({ frames, turn: (index * 0.618034) % 1 }));
    return turns.sort((a, b) => a.turn - b.turn).map(({ frames }) => record(frames)).join('');
}

// No trace is ever taken inside a method like `includes`, but only in the loop around it. So the call is looked for there.
function nearestCall(method, frame) {
    const lines = frame ? fs.readFileSync(frame.path, 'utf8').split('\n') : [];
    const calls = lines.flatMap((code, index) => (code.includes(`.${method}(`) ? [index + 1] : []));
    calls.sort((a, b) => Math.abs(a - frame.line) - Math.abs(b - frame.line));
    return calls.length > 0 ? [{ ...frame, line: calls[0] }] : undefined;
}
