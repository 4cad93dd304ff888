// node-oidc-provider with its own sign-in pages, at which any name and password are right.

import Provider from "oidc-provider";

const [issuer, port, callback] = process.argv.slice(2);
const provider = new Provider(issuer, {
  clients: [{ client_id: "playproof", client_secret: "of-the-tests", redirect_uris: [callback] }],
  claims: { email: ["email", "email_verified"], profile: ["preferred_username"] },
  pkce: { required: () => true },
  findAccount: (_, name) => ({
    accountId: name,
    claims: () => ({ sub: name, preferred_username: name, email: `${name}@example.com`, email_verified: true }),
  }),
});
provider.proxy = true;
provider.listen(Number(port), "127.0.0.1");
