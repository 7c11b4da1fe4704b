"""Keep or discard the model that was just taught."""

from PyQt5.QtWidgets import QFrame, QLineEdit, QPushButton

from handforest.errors import HandforestError
from handforest_app.window.dialogs.common import confirm
from handforest_app.window.kit.basics import row
from handforest_app.window.kit.slider import buddy
from handforest_app.window.state.session import Session


class VerdictBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name = QLineEdit()
        self.keep, self.discard = QPushButton("Keep"), QPushButton("&Discard")
        self.keep.setProperty("role", "primary")
        self.keep.setToolTip("Save the taught model under this name, and use it  (Enter)")
        self.discard.setToolTip("Go back to the model on the left. The labels stay  (Alt+D)")
        label = buddy("Ta&ught model:", self.name, "The new model's name")
        self.setProperty("role", "done")
        self.setLayout(row(label, self.name, self.keep, self.discard, margins=(10, 6, 8, 6)))
        self.hide()
        self.name.returnPressed.connect(self._keep)
        self.keep.clicked.connect(self._keep)
        self.discard.clicked.connect(session.teacher.discard)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        waiting = self._session.teacher.trial is not None
        if waiting and self.isHidden():
            self.name.setText(self._session.teacher.free_name())
        self.setVisible(waiting)

    def _keep(self) -> None:
        teacher, name = self._session.teacher, self.name.text().strip()
        question = f"You already have a model called “{name}”. Replace it?"
        try:
            if not teacher.is_taken(name) or confirm(self, question):
                teacher.keep(name)
        except (HandforestError, OSError) as error:
            self._session.notices.fail("teach", error)
