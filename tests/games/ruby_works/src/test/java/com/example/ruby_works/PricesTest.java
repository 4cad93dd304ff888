package com.example.ruby_works;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PricesTest {
    @Test
    public void aRubyIsWorthThreeEmeralds() {
        assertEquals(6, Prices.inEmeralds(2));
    }
}
