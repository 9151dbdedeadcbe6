/** One request of a browser, which follows no redirect. */
export async function visit(url, path, { cookie = "", form = undefined, headers = {} } = {}) {
  const response = await fetch(`${url}/console/${path}`, {
    method: form ? "POST" : "GET",
    body: form && new URLSearchParams(form),
    headers: { cookie, ...headers },
    redirect: "manual",
  });
  const [location, setCookie] = ["location", "set-cookie"].map((name) => response.headers.get(name));
  return { status: response.status, location, setCookie, text: await response.text() };
}

export async function signedIn(url, key) {
  const cookie = (await visit(url, "sign-in", { form: { key } })).setCookie.split(";")[0];
  const get = (path) => visit(url, path, { cookie });
  const csrf = /name="csrf" value="(\w+)"/.exec((await get("approvals")).text)[1];
  const post = (path, form = {}, headers = {}) => visit(url, path, { cookie, form: { csrf, ...form }, headers });
  return { cookie, csrf, get, post };
}
