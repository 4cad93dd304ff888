package com.example.ruby_works;

public final class Prices {
    public static int inEmeralds(int rubies) {
        return rubies * 3;
    }
}
