# The scripted agent. The issue's title says what it finds. Shell built-ins only, so that a turn costs little.
set -eu

while read -r key value; do
  value=${value%,}
  case $key in
    '"kind":') : "${kind:=$value}" ;;
    '"number":') : "${issue:=$value}" ;;
    '"title":') : "${title:=$value}" ;;
  esac
done <"$FIXLOOP_TURN"

case "$kind $title" in
  '"follow_up"'*)
    echo "followed up" >>"src/$issue.txt"
    result='"summary": "Follow up"'
    ;;
  '"triage"'*)
    result='"summary": "It works here", "reproduction": "missing"'
    ;;
  *'another defect'*)
    result='"summary": "It works here", "reproduction": "missing", "comment": "The cause is a setting.",
      "defects": [{ "title": "Part'$issue' overflows", "reproduction": "Fill it." }]'
    ;;
  '"diagnose"'*)
    result='"summary": "It works here", "reproduction": "missing", "comment": "The cause is a setting."'
    ;;
  *)
    echo fixed >"src/$issue.txt"
    echo "test -s src/$issue.txt" >"test/$issue.sh"
    result='"summary": "Mend part '$issue'", "reproduction": "confirmed", "scope": "bounded",
      "tests": ["test/'$issue'.sh"]'
    ;;
esac
echo "{ $result }" >"$FIXLOOP_RESULT"
