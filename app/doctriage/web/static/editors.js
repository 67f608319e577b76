/**
 * An editor is made with {form, viewer, data, claim, check, onChange, onDone}. Without a `claim`
 * it only shows the data. `check(data)` asks the server, and `onDone()` gives up the focus. It has:
 *
 *   element           what stands beside the document
 *   keys              [key, meaning] pairs for the help
 *   start(), close()  once it is on the page, and when it leaves
 *   data()            the answer as it stands
 *   press(key)        whether it has used a key from `readKey`
 *   hesitation()      a promise of why to think again before approving, or of nothing
 *   point(problems)   shows where the server refused the answer
 *
 * Its class says whether the document is to be shown as `prose`.
 */

import { call } from "./api.js";
import { RecordEditor } from "./record/editor.js";
import { SpanEditor } from "./spans/editor.js";
import { Viewer } from "./viewer/viewer.js";

const EDITORS = { record: RecordEditor, spans: SpanEditor };

/** A document's viewer, which begins to load at once, and a way to make its editor. */
export async function openDocument(id) {
  const view = await call("GET", `/documents/${id}/view`);
  const Editor = EDITORS[view.editor];
  const viewer = new Viewer(id, view, Editor.prose);
  const check = (data) => call("POST", `/documents/${id}/check`, { data });
  return { viewer, edit: (given) => new Editor({ form: view.form, viewer, check, ...given }) };
}
