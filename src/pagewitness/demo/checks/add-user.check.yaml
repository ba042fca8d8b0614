name: An admin adds a user
login: login.yaml
viewport: [1280x720, 375x812]
exclusive: users
vars:
  name: Ada <b>${unique}</b>
  email: ada-${unique}@example.test
teardown:
  - request: DELETE /api/users?email=${email}
steps:
  - click: button "Add user"
  - expect_js: document.querySelector("dialog[open]").getBoundingClientRect().right <= innerWidth
  - fill: Name
    value: ${name}
  - fill: textbox "Email"
    value: ${email}
  - select: Role
    value: Editor
  - click: button "Create"
  - expect_request: POST /api/users 201
  - expect: row "${email}"
    contains: ${name}
  - expect: Editor
    in: row "${email}"
  - expect: css=#members
    text: "7"
  - reload
  - expect: row "${email}"
