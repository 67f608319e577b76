"""Why a call's text is not a whole answer."""

from doctriage_shared.records import Reason

CUT_OFF = Reason("cut_off", "the model's answer was cut off at its token limit")
REFUSED = Reason("refused", "the model refused to answer, or its answer was filtered")
UNFINISHED = Reason("unfinished", "the model stopped before its answer was whole")
TOO_LONG = Reason("too_long", "the document is too long for the model")
IMAGES_REJECTED = Reason("images_rejected", "the model does not take these page images")
SCHEMA_REJECTED = Reason("schema_rejected", "the provider does not take the task's schema")
