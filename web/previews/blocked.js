// Tells the portal's page of a host that the policy kept the game from, so that it can say why.
addEventListener("securitypolicyviolation", ({ blockedURI }) => {
  parent.postMessage({ blocked: blockedURI }, PORTAL);
});
