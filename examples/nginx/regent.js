// Asks Regent about a request, and then forwards it or answers with the denial.
// nginx.conf defines the two locations and the variables that this uses.

// What a client needs of Regent's reply to sign in, from a browser too.
const relayedHeaders = [
    'WWW-Authenticate',
    'Cache-Control',
    'Access-Control-Allow-Origin',
    'Access-Control-Allow-Headers',
    'Access-Control-Expose-Headers',
];

async function check(r) {
    let reply;
    try {
        // A buffer keeps the bytes as they are; text would mend invalid UTF-8.
        // njs fails on an empty one, as from a DELETE with "Content-Length: 0".
        const body = r.requestBuffer && r.requestBuffer.length ? r.requestBuffer : '';
        reply = await r.subrequest('/_regent', { method: 'POST', body: body });
    } catch (error) {
        return unavailable(r, error);
    }

    const headers = reply.headersOut;
    const verdict = headers['X-Regent-Verdict'];
    if (verdict === 'allow' && reply.status === 200) {
        r.variables.regent_authorization = headers['Authorization'] || '';
        r.variables.regent_grant = headers['X-Regent-Grant'] || '';
        return r.internalRedirect('@mcp_server');
    }
    if (!verdict) {
        return unavailable(r, `status ${reply.status}: ${reply.responseText}`);
    }

    r.headersOut['Content-Type'] = 'application/json';
    relayedHeaders.filter((name) => headers[name]).forEach((name) => {
        r.headersOut[name] = headers[name];
    });
    // A denied call gets 200 and a failed result, which clients show the model.
    r.return(Number(headers['X-Regent-Status'] || reply.status), reply.responseBuffer);
}

// Clients keep their session on a 503.
function unavailable(r, cause) {
    r.error(`Regent gave no decision: ${cause}`);
    r.return(503, 'Regent gave no decision, so the request was not forwarded.\n');
}

export default { check };
