// Hands the authorization server's answer to the page that is waiting for it (auth/window.ts).
new BroadcastChannel("mcpscope-sign-in").postMessage(location.href);
history.replaceState(null, "", location.pathname);
window.close();
