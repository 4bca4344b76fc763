import { useEffect, useRef } from "preact/hooks";
import { html } from "../lib/html.js";
import { inProject, project, projectOfToken } from "../lib/project.js";
import { person, prompt, signIn, token as heldToken } from "../lib/session.js";
import { Dialog } from "./dialog.js";
import { fieldsOf } from "./query-form.js";

/** @import { ComponentChildren } from "preact" */

/** @param {{wasRefused: boolean, lack?: string, onDone?: () => void, children?: ComponentChildren}} props */
function TokenForm({ wasRefused, lack, onDone, children }) {
  // A page honours autofocus only once, and a refused token brings the form back.
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  useEffect(() => field.current?.focus(), []);

  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function submit(event) {
    event.preventDefault();
    const { token, lasts } = fieldsOf(event.currentTarget);
    signIn(token, Boolean(lasts));
    onDone?.();
  }

  // The pattern is what a header can carry.
  return html`
    <form class="stack" onSubmit=${submit}>
      <p class="quiet">
        An admin makes tokens with <code>gemmwatch token add</code>. The first is the server's${" "}
        <code>GEMMWATCH_ADMIN_TOKEN</code>, or else is in the${" "}
        <code>~/.config/gemmwatch/token</code> of whoever runs it.
      </p>
      <label>
        <span>Token</span>
        <input ref=${field} type="password" name="token" required pattern="[ -~]*[!-~][ -~]*"
          title="Letters, digits and punctuation" autocomplete="current-password" />
      </label>
      ${wasRefused && html`<p class="problem" role="alert">That token is not valid here.</p>`}
      ${lack && html`<p class="problem" role="alert">Nothing was changed: ${lack}.</p>`}
      <label class="check"><input type="checkbox" name="lasts" />Remember it in this browser</label>
      <p class="tools"><button class="primary">Sign in</button>${children}</p>
    </form>
  `;
}

/** @param {string[]} reachable */
function headingOf(reachable) {
  if (!project) {
    return reachable.length > 0 ? "Choose a project" : "This server is private";
  }
  return heldToken.get() || person.get()
    ? `You cannot reach a project named ${project}`
    : `The project ${project} needs a token`;
}

/**
 * What stands in for a page that the reader may not see.
 * @param {{wasRefused?: boolean, reachable?: string[]}} props
 */
export function SignInPage({ wasRefused = false, reachable = [] }) {
  const enterItsProject = () => !project && projectOfToken(heldToken.get()) && location.reload();
  return html`
    <section class="card sign-in">
      <h1>${headingOf(reachable)}</h1>
      ${
        reachable.length > 0 &&
        html`<p class="tools">You can open${" "}
          ${reachable.map((name) => html`<a key=${name} href=${inProject("/", name)}>${name}</a>`)}
        </p>`
      }
      ${person.use() && html`<p>A project's admin lets you in with <code>gemmwatch member add ${person.get()}</code>.</p>`}
      <${TokenForm} wasRefused=${wasRefused} onDone=${enterItsProject} />
    </section>
  `;
}

export function TokenPrompt() {
  const asked = prompt.use();
  return (
    asked &&
    html`
      <${Dialog} title=${asked.lack ? "This needs another token" : "This needs a token"} onClose=${() => asked.settle(false)}>
        <${TokenForm} wasRefused=${asked.wasRefused} lack=${asked.lack} onDone=${() => asked.settle(true)}>
          <button type="button" onClick=${() => asked.settle(false)}>Cancel</button>
        <//>
      <//>`
  );
}
