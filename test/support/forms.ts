import { serve } from "./servers.ts";

/** A form as a site builder writes one, with each kind of control. */
export const BOOKING_FORM = `<h1>Reserve</h1>
<form method="POST" action="../forms/book.php#done">
  <input type="hidden" name="form id" value="7"><input type="hidden" name="_charset_">
  <p><label for="n">Who is coming? *</label><input id="n" name="your name" required maxlength="80"></p>
  <p><label>E-mail: <input type="email" name="fields[email]" required></label></p>
  <p><input type="number" name="entry.123" min="1" max="8" aria-label="Guests" required></p>
  <p><label>Day</label><input type="date" name="day" min="soon"></p>
  <p><select name="room" aria-label="Room"><option value="">Choose</option><option value="1">Terrace<option value="2">Cellar
    <option value="3" disabled>Roof</select></p>
  <fieldset><legend>Which meal?</legend>
    <label><input type="radio" name="meal" value="l" checked> Lunch</label><input type="radio" name="meal" value="d"> Dinner
  </fieldset>
  <fieldset><legend>Extras</legend>
    <label><input type="checkbox" name="extras[]" value="Cake"> Cake</label>
    <label><input type="checkbox" name="extras[]" value="f"> Flowers</label>
  </fieldset>
  <p><input name="guest[]" placeholder="Guest"><input name="guest[]" placeholder="Guest"></p>
  <p><label><input type="checkbox" name="confirm" required> I accept the terms</label></p>
  <p><label><input type="checkbox" name="news" value="yes"> News</label></p>
  <p><input type="tel" name="phone"><input name="old" disabled></p>
  <p style="display:none"><input name="website"></p>
  <textarea name="message"></textarea>
  <input type="submit" name="submit" value="Book a table">
</form>`;

export const NETLIFY_FORM = `<form name="contact" method="post" data-netlify="true" netlify-honeypot="company">
  <input name="company"><label>Email <input type="email" name="email" required></label><button>Send</button></form>`;

/** Takes a urlencoded POST that has `name=value`, and redirects, as Netlify does by form-name and PHP scripts by their button. */
export async function formBackend(name, value, status = 303) {
  const taken = [];
  const server = await serve(({ method, headers, body }, response) => {
    if (method === "GET") return response.writeHead(200, { "content-type": "text/html" }).end("<h1>Thank you</h1>");
    const pairs = new URLSearchParams(headers["content-type"] === "application/x-www-form-urlencoded" ? body : "");
    if (pairs.get(name) !== value) return response.writeHead(404).end();
    taken.push([...pairs]);
    response.writeHead(status, { location: "/thanks.html", "content-type": "text/html" }).end();
  });
  return { ...server, taken };
}

export function contactAction(endpoint, extra = {}) {
  const input = { email: { type: "email", posted_as: "fields[email]" }, message: "string?" };
  const form = { encoding: "form", constants: { "form-name": "contact" }, success: [303] };
  return { description: "Write to us.", endpoint, input, ...form, ...extra };
}
