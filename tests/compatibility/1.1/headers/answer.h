int answer(int count);
