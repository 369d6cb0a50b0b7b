"""What the owner has decided about a project's lessons."""

from sqlmodel import Field, SQLModel


class LessonChoice(SQLModel, table=True):
    __tablename__ = "lesson_choices"

    project_id: str = Field(primary_key=True)
    identity: str = Field(primary_key=True)  # A digest, as in `episodes`, so that it holds for every copy of a lesson.
    trace_id: str  # The copy that was chosen.
    choice: str  # "pinned" or "muted"
