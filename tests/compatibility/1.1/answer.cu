int answer(int count) { return 40 + count; }
