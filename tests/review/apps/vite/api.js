import { json } from "node:stream/consumers";

let profile = { bio: "" };

function validate(body) {
  if (typeof body.bio !== "string") throw new TypeError("bio is required");
  return body;
}

export async function api(request, response) {
  try {
    if (request.method === "PUT") profile = validate(await json(request));
  } catch (error) {
    console.error(error);
    response.statusCode = 500;
    return response.end('{"error":"could not save"}');
  }
  response.setHeader("Content-Type", "application/json");
  response.end(JSON.stringify(profile));
}
